"""From an act to a reply: retrieval, minimum Bayes risk selection and the fact check."""
