#!/usr/bin/env bash
# Writes a small sample of each kind of file that Qestrel reads into the current folder.
set -euo pipefail

for i in {1..70}; do
  echo "Don't" '“click”' "& $(seq $((i * i % 11)) | xargs)" >>plain.en
  echo "Grüße &apos; $(seq $((i * i % 11)) | xargs)" >>plain.de
done
for prefix in wide packed; do cp plain.en $prefix.en; done
iconv -f utf8 -t utf16 plain.de >wide.de
gzip <plain.de >packed.de.gz
tar -b1 -cf a.tar plain.en plain.de
tar -czf a.tgz plain.en plain.de
python -m zipfile -c a.zip plain.en plain.de

printf 'a "b\tc\td\nshort\n' >pairs.tsv
printf 'Title\n\nsource\ttranslation\thter\ttags\n"a ""b"""\t"c\nd"\t0.5\tOK BAD\n' >sheet.tsv
printf 'en-US;Source;MT;z_mean\r\nx;"a;b";c;0,5\r\n;;;\r\n' >sheet.csv
printf '"a, b",c\nd,e\n' >bare.csv
printf 'a\nb\n' >qe.src
printf 'c d\ne\n' >qe.mt
printf '0.5\n1e-3\n' >qe.hter
printf 'OK BAD\n0 1 0\n' >qe.tags
cp qe.tags scores.tags
echo '{"score":0.5,"interval":[0,1],"words":[{"tag":"OK"}],"gaps":[{"tag":"BAD"},{"tag":"OK"}]}' >scores.jsonl
printf 'src\tmt\tpe\na\tx y z Ä\ty z x ä w\n' >edits.tsv
printf 'a\t%s\t0.%s\t%s\n' 2 5 1 1 7 2 3 8 3 4 9 4 >scores.txt
printf 'segment,score,rank\n1,"0,5",1\n0,0.7,2\n' >scores.csv

echo '<srcset><doc docid="a"><seg id="1">R&D</seg><seg id=2>b</seg></doc></srcset>' >test-src.en.sgm
echo "<refset><doc sysid='r' docid='a'><seg id='1'>F&amp;E</seg></doc></refset>" >test-ref.de.sgm
cat >memory.tmx <<'XML'
<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE tmx SYSTEM "tmx.dtd" [<!ENTITY e "x">]><tmx><body><tu>
<tuv xml:lang="en-US"><seg>a<ph>b</ph><bpt/>&e;</seg></tuv><tuv lang="de"><seg><![CDATA[c]]></seg></tuv></tu></body></tmx>
XML
cat >one.xlf <<'XML'
<xliff><file source-language="de" target-language="en"><trans-unit><source>a<g>b</g></source>
<target state="new">c</target></trans-unit></file></xliff>
XML
echo '<xliff srcLang="en" trgLang="de"><segment><source>a</source><target>b</target></segment></xliff>' >two.xlf
cat >test.xml <<'XML'
<dataset><doc id="a"><src lang="en"><p><seg id="1">a</seg></p></src><ref lang="de"><seg id="1">b</seg></ref></doc></dataset>
XML
cat >de.po <<'PO'
msgid ""
msgstr "Language: de\nContent-Type: text/plain; charset=ISO-8859-1\n"
#, fuzzy
msgctxt "c"
msgid "a\"\x41"
"\101"
msgstr "b"
msgid "one"
msgid_plural "many"
msgstr[0] "eins"
msgstr[1] "viele"
PO
msgfmt --no-convert -o de.mo de.po
printf '# A\n[shard.a]\nlangs = en "d e" ; b\n  more\n' >recipe.ini

# The smallest models there can be, so that a whole file of weights is an input.
paste -d' ' <(seq 200) <(seq 200 | rev) >numbers.en
paste -d' ' <(seq 200 | rev) <(seq 200) <(seq 200) >numbers.de
tune=(qestrel finetune --train sets/train --dev sets/dev --steps 1 --device cpu)
{
  qestrel shard --langs en de --corpus numbers --vocab-size 20 --out shards
  qestrel synthesize --langs en de --corpus numbers --out sets
  qestrel pretrain --shards shards --dim 4 --ff 4 --heads 1 --layers 1 --steps 1 --device cpu --out predictor
  for kind in bert xlm-roberta; do python "$(dirname "${BASH_SOURCE[0]}")/../references/make_encoder.py" $kind $kind; done
  "${tune[@]}" --init predictor --out estimator
  "${tune[@]}" --init bert --out tuned
} 2>made.log || { cat made.log >&2 && exit 1; }
