  /v1/graphs/convert:
    post:
      operationId: convertGraph
      summary: A graph in another format, or as a picture
      tags: [Graphs]
      parameters:
        - name: format
          in: query
          description: Any but `json` answers with the graph alone. Left out, Accept decides.
          schema: { enum: [json, model, csv, dot, svg] }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/convert_request" }
          text/plain:
            schema: { type: string, description: The graph alone as a model string or an edge CSV. }
      responses:
        "200":
          description: The same graph.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/graph" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/pog:
    post:
      operationId: getPog
      summary: The pog of a graph's equivalence class, under any knowledge
      tags: [Graphs]
      parameters:
        - name: format
          in: query
          description: Any but `json` answers with the graph alone. Left out, Accept decides.
          schema: { enum: [json, model, csv, dot, svg] }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/pog_request" }
          text/plain:
            schema: { type: string, description: The graph alone as a model string or an edge CSV. }
      responses:
        "200":
          description: The pog.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/pog" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/close:
    post:
      operationId: closePog
      summary: Close a pog under Meek's rules
      tags: [Graphs]
      parameters:
        - name: format
          in: query
          description: Any but `json` answers with the graph alone. Left out, Accept decides.
          schema: { enum: [json, model, csv, dot, svg] }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/pog_only_request" }
          text/plain:
            schema: { type: string, description: The graph alone as a model string or an edge CSV. }
      responses:
        "200":
          description: The closed pog.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/closed" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/dag:
    post:
      operationId: extendPog
      summary: One DAG of a pog
      tags: [Graphs]
      parameters:
        - name: format
          in: query
          description: Any but `json` answers with the graph alone. Left out, Accept decides.
          schema: { enum: [json, model, csv, dot, svg] }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/pog_only_request" }
          text/plain:
            schema: { type: string, description: The graph alone as a model string or an edge CSV. }
      responses:
        "200":
          description: The DAG.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/dag" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/dags:
    post:
      operationId: listDags
      summary: Count, list and sample a pog's DAGs
      tags: [Graphs]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/dags_request" }
          text/plain:
            schema: { type: string, description: The graph alone as a model string or an edge CSV. }
      responses:
        "200":
          description: The count and the DAGs.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/dags" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/separation:
    post:
      operationId: testSeparation
      summary: Whether given nodes separate two sets
      tags: [Graphs]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/separation_request" }
      responses:
        "200":
          description: The answer, with an active trail if there is one.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/separation" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/blanket:
    post:
      operationId: getBlanket
      summary: A node's Markov blanket
      tags: [Graphs]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/blanket_request" }
      responses:
        "200":
          description: The blanket and its parts.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/blanket" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/compare:
    post:
      operationId: compareGraphs
      summary: Compare a graph with the truth
      tags: [Graphs]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/compare_request" }
      responses:
        "200":
          description: The figures, and the edges behind each.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/comparison" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/score:
    post:
      operationId: scoreGraph
      summary: A graph's score on a dataset
      tags: [Graphs]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/score_request" }
      responses:
        "200":
          description: The score.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/score" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
