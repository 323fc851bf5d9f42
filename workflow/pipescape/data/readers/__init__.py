"""One reader a source. Each gives the cells as stored, and leaves their meaning open."""
