"""A virtual clock, simulated services, and the Run that records what a strategy did."""
