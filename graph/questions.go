package graph

import _ "embed" // for Questions

// Questions is a document of the operations that the graph exists to answer.
//
//go:embed questions.graphql
var Questions string
