"""events.py RUN: checks that TensorBoard shows each step of log.jsonl once, with its loss."""

import json
import math
import sys
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

lines = [json.loads(line) for line in Path(sys.argv[1], "log.jsonl").read_text().splitlines()]
events = EventAccumulator(sys.argv[1]).Reload().Scalars("loss")
for line, event in zip(lines, events, strict=True):
    assert event.step == line["step"] and math.isclose(event.value, line["loss"], rel_tol=1e-6), (line, event)
print(len(events), "steps agree")
