"""Prints the reference's ROC AUC and seconds, without its start: FOLDER SIDE."""

import json
import sys
from pathlib import Path

import anomaly

print(json.dumps(anomaly.trial(Path(sys.argv[1]), int(sys.argv[2]))))
