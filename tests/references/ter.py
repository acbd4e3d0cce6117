"""ter.py TRANSLATIONS POST_EDITS: sacreBLEU's TER for each line, at most 1."""

import sys
from pathlib import Path

from sacrebleu.metrics import TER

ter = TER()
translations, post_edits = (Path(path).read_text(encoding="utf-8").split("\n")[:-1] for path in sys.argv[1:])
for translation, post_edit in zip(translations, post_edits, strict=True):
    print(min(ter.sentence_score(translation, [post_edit]).score / 100, 1))
