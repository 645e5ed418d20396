"""The record of a job, on either clock."""
