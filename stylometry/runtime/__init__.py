"""Compiling kernels, the cache folder, threads and memory."""
