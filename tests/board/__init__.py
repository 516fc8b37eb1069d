"""The board in Chromium. As a package, its tests share one browser."""
