"""Runs a command and prints its wall time and peak memory as JSON.

A child's peak memory starts from that of the process that spawned it, so this one stays small.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    began = time.perf_counter()
    code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    seconds, usage = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps({"seconds": seconds, "megabytes": usage.ru_maxrss / 1024}))
    sys.exit(code)
