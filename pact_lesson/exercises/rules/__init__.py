"""What a statement asks for. Each rule reads a Trial, and says what it saw or nothing."""
