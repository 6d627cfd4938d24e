"""A GTP engine that answers each `genmove` as its arguments say, and repeats the last."""

import sys
import time

script = sys.argv[1:]
print("Welcome to a fake engine")
for line in sys.stdin:
    command, answer = line.split()[0], ""
    if command == "list_commands":
        answer = "genmove\nfinal_status_list"
    elif command == "final_status_list":
        answer = "A5"
    elif command == "genmove":
        answer = script.pop(0) if script[1:] else script[0]
    if answer == "crash" or command == "quit":
        break
    if answer == "hang":
        time.sleep(60)
    print("? no\n" if answer == "refuse" else f"= {answer}\r\n", flush=True)
