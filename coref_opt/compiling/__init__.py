"""Kernels: functions that run as plain Python until compiling them pays, and as machine code from then on."""
