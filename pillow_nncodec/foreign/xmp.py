"""The few properties of an XMP packet that change a picture's look or meaning. It is searched, and never parsed."""

import re

_NAMESPACES = {
    b"exif": b"http://ns.adobe.com/exif/1.0/",
    b"xmp": b"http://ns.adobe.com/xap/1.0/",
    b"photoshop": b"http://ns.adobe.com/photoshop/1.0/",
    b"GPano": b"http://ns.google.com/photos/1.0/panorama/",
    b"hdrgm": b"http://ns.adobe.com/hdr-gain-map/1.0/",
    b"HDRGainMap": b"http://ns.apple.com/HDRGainMap/1.0/",
    b"apdi": b"http://ns.apple.com/pixeldatainfo/1.0/",
}
_DATES = rb"exif:DateTime(?:Original|Digitized)|xmp:CreateDate|photoshop:DateCreated"
_PANORAMA = rb"GPano:(?:ProjectionType|UsePanoramaViewer|(?:CroppedArea|FullPano|InitialView|Pose)\w{1,30})"
_GAIN = rb"(?:hdrgm|HDRGainMap|apdi):\w{1,40}"
_VALUE = rb"""\s{0,9}=\s{0,9}["']([\w:.+\-]{1,80})["']|>((?:[\s\w:.+\-]|</?rdf:(?:Seq|li)>){1,400}+)</"""
_PUBLIC, _OF_GAIN_MAP = (
    re.compile(rb"[<\s](%b)(?:%b)" % (names, _VALUE)) for names in (_DATES + b"|" + _PANORAMA, _GAIN)
)
_PREFIX = re.compile(rb"[<\s]([\w-]{1,40}):\w")
_ORIENTATION = re.compile(rb"""(tiff:Orientation(?:=["']|>))([1-8])""")
_VERSION = re.compile(rb"""\shdrgm:Version=["'][^"']{0,9}["']|<hdrgm:Version>[^<]{0,9}</hdrgm:Version>""")
_DIRECTORY = re.compile(rb"<(G?Container):Directory\b.{0,4000}?</\1:Directory>", re.DOTALL)
_GAIN_MAP_ENTRY = re.compile(rb"""<G?Container:Item\b[^<>]{0,400}?["']GainMap["'][^<>]{0,400}>""")
_ANNOUNCEMENT = (
    b'<rdf:Description rdf:about="" xmlns:hdrgm="%b" xmlns:Container="http://ns.google.com/photos/1.0/container/" '
    b'xmlns:Item="http://ns.google.com/photos/1.0/container/item/" hdrgm:Version="1.0"><Container:Directory><rdf:Seq>'
    b'<rdf:li rdf:parseType="Resource"><Container:Item Item:Semantic="Primary" Item:Mime="image/jpeg"/></rdf:li>'
    b'<rdf:li rdf:parseType="Resource"><Container:Item Item:Semantic="GainMap" Item:Mime="image/jpeg" '
    b'Item:Length="%d"/></rdf:li></rdf:Seq></Container:Directory></rdf:Description>'
)
_START = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
_END = b"</rdf:RDF></x:xmpmeta>"


def public_part(packet: bytes, *, of_gain_map: bool = False) -> bytes:
    """A packet with only dates and a panorama's projection, or a gain map's parameters. Empty if there are none."""
    found = {name: (value, inner) for name, value, inner in (_OF_GAIN_MAP if of_gain_map else _PUBLIC).findall(packet)}
    if not found:
        return b""
    prefixes = dict.fromkeys(name.partition(b":")[0] for name in found)
    attributes = [b' xmlns:%b="%b"' % (prefix, _NAMESPACES[prefix]) for prefix in prefixes]
    attributes += [b' %b="%b"' % (name, value) for name, (value, _) in found.items() if value]
    elements = b"".join(b"<%b>%b</%b>" % (name, inner, name) for name, (_, inner) in found.items() if inner)
    return b'%b<rdf:Description rdf:about=""%b>%b</rdf:Description>%b' % (_START, b"".join(attributes), elements, _END)


def says_more_than_gain(packet: bytes) -> bool:
    return bool(set(_PREFIX.findall(packet)) - {b"x", b"rdf", b"xmlns", b"hdrgm", b"HDRGainMap", b"apdi"})


def orientation(packet: bytes) -> int:
    return int(found[2]) if (found := _ORIENTATION.search(packet)) else 1


def upright(packet: bytes) -> bytes:
    return _ORIENTATION.sub(rb"\g<1>1", packet)


def announcing(packet: bytes | None, length: int) -> bytes:
    """The packet, telling of a gain map of so many bytes."""
    if packet and _VERSION.search(packet):
        return _GAIN_MAP_ENTRY.sub(lambda entry: re.sub(rb"(Length=.)\d+", rb"\g<1>%d" % length, entry[0]), packet)
    start, end, rest = (packet or _START + _END).rpartition(b"</rdf:RDF>")
    return start + _ANNOUNCEMENT % (_NAMESPACES[b"hdrgm"], length) + end + rest if end else rest


def not_announcing(packet: bytes) -> bytes:
    return _DIRECTORY.sub(b"", _VERSION.sub(b"", packet), 1) if _VERSION.search(packet) else packet
