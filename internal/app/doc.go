// Package app groups what a user asks for, without flags or a cluster. It joins input, engine, output and review.
package app
