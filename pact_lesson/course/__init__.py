"""A course: its outline, handing it out, what an attendee has passed, and opening JupyterLab."""
