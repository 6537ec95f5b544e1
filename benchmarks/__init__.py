"""Benchmarks of speed and reliability. Run them with: python -m benchmarks"""
