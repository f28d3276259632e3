# Unit tests of code that runs inside the measured program.
