"""`onepass`: a transformer that reads each dialogue once, whatever the number of turns and tasks."""
