"""Second opinions. An oracle shares no arithmetic with what it judges."""
