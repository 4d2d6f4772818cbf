"""What the trees and words of a document say about its mentions. Nothing here reads its coreference."""
