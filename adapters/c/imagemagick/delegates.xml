<?xml version="1.0" encoding="UTF-8"?>
<!-- ImageMagick reads through nncodec-decode, and writes through the package's command. Both must be on the PATH.
     mogrify deletes a file whose writer gives nothing, so a failed write leaves the picture there as MIFF. -->
<delegatemap>
  <delegate decode="cpn" command="&quot;nncodec-decode&quot; --miff &quot;%i&quot; &quot;%o&quot;"/>
  <delegate decode="hpca" command="&quot;nncodec-decode&quot; --miff &quot;%i&quot; &quot;%o&quot;"/>
  <delegate decode="miff" encode="cpn" mode="encode" command="test %n = 1 &amp;&amp; convert &quot;miff:%i&quot; png:- | nncodec convert --quiet - - --to cpn &gt; &quot;%o&quot; || ! cat &quot;%i&quot; &gt; &quot;%o&quot;"/>
  <delegate decode="miff" encode="hpca" mode="encode" command="test %n = 1 &amp;&amp; convert &quot;miff:%i&quot; png:- | nncodec convert --quiet - - --to hpca &gt; &quot;%o&quot; || ! cat &quot;%i&quot; &gt; &quot;%o&quot;"/>
</delegatemap>
