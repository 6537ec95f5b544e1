"""The embedded model: llama.cpp's server, in a worker process."""
