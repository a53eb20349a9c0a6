"""Starting, building, checking, grading and exporting notebooks. No mathematics here."""
