"""peak_memory.py COMMAND...: runs the command, and prints its exit status and its peak memory."""

import json
import resource
import subprocess
import sys

status = subprocess.run(sys.argv[1:], check=False, stdout=subprocess.DEVNULL).returncode
print(
    json.dumps({"status": status, "megabytes": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024})
)
