  /v1/candidate-sets:
    post:
      operationId: createCandidateSet
      summary: Make a set from a list, a pog or a dataset
      tags: [Candidate sets]
      parameters:
        - $ref: "#/components/parameters/NewId"
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/candidate_sets.json#/$defs/create" }
      responses:
        "201":
          description: The set, with its first 1,000 candidates.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "schema/candidate_sets.json#/$defs/set" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listCandidateSets
      summary: List candidate sets, oldest first
      tags: [Candidate sets]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of sets, without their candidates.
          content:
            application/json:
              schema: { $ref: "schema/candidate_sets.json#/$defs/page" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/candidate-sets/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getCandidateSet
      summary: A set, with a page of its candidates
      tags: [Candidate sets]
      parameters:
        - name: limit
          in: query
          description: The most candidates on the page.
          schema: { type: integer, minimum: 1, maximum: 1000, default: 1000 }
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: The set.
          content:
            application/json:
              schema: { $ref: "schema/candidate_sets.json#/$defs/set" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteCandidateSet
      summary: Delete a set that no session uses
      tags: [Candidate sets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": { $ref: "#/components/responses/Deleted" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/candidate-sets/{id}/candidates/{index}:
    parameters:
      - $ref: "#/components/parameters/Id"
      - { name: index, in: path, required: true, schema: { type: integer, minimum: 0 } }
    get:
      operationId: getCandidate
      summary: One candidate, by its position from 0
      tags: [Candidate sets]
      parameters:
        - name: format
          in: query
          description: Any but `json` answers with the graph alone. Left out, Accept decides.
          schema: { enum: [json, model, csv, dot, svg] }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      responses:
        "200":
          description: The candidate.
          content:
            application/json:
              schema: { $ref: "schema/candidate_sets.json#/$defs/candidate" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
