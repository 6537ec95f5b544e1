"""What is shown. It reads a feed and drives nothing, so replay can use all of it."""
