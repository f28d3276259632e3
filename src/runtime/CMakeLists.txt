# The half that lives inside the measured program. It links libc alone.
