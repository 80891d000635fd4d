<?xml version="1.0" encoding="UTF-8"?>
<!-- ImageMagick reads through nncodec-decode, and writes through the package's command. Both must be on the PATH. -->
<delegatemap>
  <delegate decode="cpn" command="&quot;nncodec-decode&quot; --miff &quot;%i&quot; &quot;%o&quot;"/>
  <delegate decode="hpca" command="&quot;nncodec-decode&quot; --miff &quot;%i&quot; &quot;%o&quot;"/>
  <delegate decode="png" encode="cpn" mode="encode" command="&quot;nncodec&quot; convert --quiet - - --to cpn &lt; &quot;%i&quot; &gt; &quot;%o&quot;"/>
  <delegate decode="png" encode="hpca" mode="encode" command="&quot;nncodec&quot; convert --quiet - - --to hpca &lt; &quot;%i&quot; &gt; &quot;%o&quot;"/>
</delegatemap>
