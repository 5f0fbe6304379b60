import signal

# A shell starts its background jobs with Ctrl-C ignored, and the tests that press it would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)
