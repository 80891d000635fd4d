<?xml version="1.0" encoding="UTF-8"?>
<!-- Entries for shared-mime-info. Install them with `xdg-mime install spec/nncodec-mime.xml`. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="image/x-cpn">
    <comment>CPN image</comment>
    <acronym>CPN</acronym>
    <expanded-acronym>Counter-Propagation Network</expanded-acronym>
    <magic priority="50">
      <match type="string" offset="0" value="\x8fCPN"/>
    </magic>
    <glob pattern="*.cpn"/>
  </mime-type>
  <mime-type type="image/x-hpca">
    <comment>HPCA image</comment>
    <acronym>HPCA</acronym>
    <expanded-acronym>Hybrid Principal Component Analysis</expanded-acronym>
    <magic priority="50">
      <match type="string" offset="0" value="\x8fHPC"/>
    </magic>
    <glob pattern="*.hpca"/>
  </mime-type>
</mime-info>
