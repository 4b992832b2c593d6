"""What evaluations and analyses share to show their figures: text, CSV and web pages."""
