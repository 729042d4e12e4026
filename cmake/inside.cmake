# The Python that `exec` loads into the command.
