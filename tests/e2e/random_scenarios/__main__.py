import sys

from . import scenario

print(scenario(int(sys.argv[1])), end="")
