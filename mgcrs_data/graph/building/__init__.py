"""From the sources' claims to a graph: domains, relation names, namesakes and merging."""
