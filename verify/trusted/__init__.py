"""The small code that checks. A mistake here could give a false verdict; elsewhere it costs an `undecided`."""
