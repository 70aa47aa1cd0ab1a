"""The second paper's ways to make one gradient of those of several sources and views."""
