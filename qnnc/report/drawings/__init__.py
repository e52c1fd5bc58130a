"""The page's pictures, as plain shapes that its template turns into SVG. Matplotlib would take seconds."""
