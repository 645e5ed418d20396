"""What attendees take home. Standard library only; time comes from the running loop."""
