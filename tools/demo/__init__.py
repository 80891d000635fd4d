"""A photo in HPCA and a screenshot in CPN, beside the usual formats. No table was trained on either.

coffee.webp is an exact copy of scikit-image's coffee.png, by Rachel Michetti (CC0). viewer.png shows our own viewer.
"""
