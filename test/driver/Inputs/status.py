"""Runs a command, merging its error output, and fails unless it exits with the given status."""

import subprocess
import sys

status = subprocess.call(sys.argv[2:], stderr=subprocess.STDOUT)
sys.exit(0 if status == int(sys.argv[1]) else f"exit status {status}, expected {sys.argv[1]}")
