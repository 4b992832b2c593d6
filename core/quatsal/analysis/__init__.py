"""Does it get seen? The attention that areas and shots get, in pictures and videos."""
