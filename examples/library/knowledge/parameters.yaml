nodes:
  SemanticQueryCondition: &workshop
    files: workshop.ttl
    prefixes: shop=http://example.org/workshop#
  GetEntityPose: *workshop
  AssertFact: *workshop
