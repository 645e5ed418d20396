"""Looking at the user's code while it runs, for the simulator, the stepper and the checker."""
