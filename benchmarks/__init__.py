"""Measurements of speed and steadiness: python -m benchmarks"""
