  /v1/learn:
    post:
      operationId: learn
      summary: Learn a structure from a dataset's rows alone
      tags: [Learning]
      parameters:
        - name: format
          in: query
          description: Any but `json` answers with one graph alone. Left out, Accept decides.
          schema: { enum: [json, model, csv, dot, svg] }
        - name: graph
          in: query
          description: Answers with this graph alone. With a format it is `pog` if left out, or `dag` for `model`.
          schema: { enum: [pog, dag, consensus] }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/learn.json#/$defs/request" }
      responses:
        "200":
          description: What was learned.
          content:
            application/json:
              schema: { $ref: "schema/learn.json#/$defs/reply" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
