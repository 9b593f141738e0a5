  /v1/datasets:
    get:
      operationId: listDatasets
      summary: List datasets, oldest first
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of datasets.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/page" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      operationId: createDataset
      summary: Upload a table, or declare one that starts empty
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/NewId"
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Charset"
        - $ref: "#/components/parameters/Separator"
        - $ref: "#/components/parameters/Header"
        - $ref: "#/components/parameters/Decimal"
        - $ref: "#/components/parameters/LastRow"
        - name: missing
          in: query
          description: The words that mean no value, separated by commas; empty for none.
          schema: { type: string, default: "NA,N/A,n/a,#N/A,NaN,nan,NULL,null,?,\\N,<NA>,NaT,#NULL!" }
        - name: case
          in: query
          description: Whether letter case tells states apart.
          schema: { $ref: "schema/datasets.json#/$defs/case" }
        - name: key
          in: query
          description: The column of a record's id, by which it can be corrected.
          schema: { type: string }
        - name: weight
          in: query
          description: The column that says how many times each row counts.
          schema: { type: string }
        - name: interventions
          in: query
          description: The column that names the variables set by intervention in each row.
          schema: { type: string }
        - name: use
          in: query
          description: The only columns to learn from, separated by commas.
          schema: { type: string }
        - name: ignore
          in: query
          description: Columns to store and leave out of learning.
          schema: { type: string }
        - name: category
          in: query
          description: Columns whose values are all states, never cut into bins.
          schema: { type: string }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/datasets.json#/$defs/create" }
          text/csv:
            schema: { type: string }
          application/x-ndjson:
            schema: { type: string }
      responses:
        "201":
          description: The dataset, with what was made of each column.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/dataset" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/datasets/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getDataset
      summary: A dataset and its variables
      tags: [Datasets]
      responses:
        "200":
          description: The dataset.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/dataset" }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      operationId: treatDataset
      summary: Change how columns are treated
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/datasets.json#/$defs/patch" }
      responses:
        "200":
          description: The dataset.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/dataset" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteDataset
      summary: Erase a dataset that nothing uses
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": { $ref: "#/components/responses/Deleted" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/datasets/{id}/rows:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: exportRows
      summary: Every row as it was sent, in order of arrival
      tags: [Datasets]
      parameters:
        - name: bom
          in: query
          description: Start with the byte order mark by which Excel knows UTF-8.
          schema: { type: boolean, default: false }
      responses:
        "200":
          description: CSV that is safe to open in a spreadsheet.
          content:
            text/csv:
              schema: { type: string }
        default: { $ref: "#/components/responses/Problem" }
    post:
      operationId: appendRows
      summary: Add rows, as one batch
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Charset"
        - $ref: "#/components/parameters/Separator"
        - $ref: "#/components/parameters/Header"
        - $ref: "#/components/parameters/Decimal"
        - $ref: "#/components/parameters/LastRow"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/datasets.json#/$defs/rows" }
          text/csv:
            schema: { type: string }
          application/x-ndjson:
            schema: { type: string }
      responses:
        "200":
          description: The batch.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/appended" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/datasets/{id}/rows/{key}:
    parameters:
      - $ref: "#/components/parameters/Id"
      - { name: key, in: path, required: true, schema: { type: string } }
    get:
      operationId: getRow
      summary: The row with this key
      tags: [Datasets]
      responses:
        "200":
          description: The row.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/stored_row" }
        default: { $ref: "#/components/responses/Problem" }
    put:
      operationId: replaceRow
      summary: Replace a row, and erase its old values
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Charset"
        - $ref: "#/components/parameters/Separator"
        - $ref: "#/components/parameters/Header"
        - $ref: "#/components/parameters/Decimal"
        - $ref: "#/components/parameters/LastRow"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/datasets.json#/$defs/row" }
          text/csv:
            schema: { type: string }
          application/x-ndjson:
            schema: { type: string }
      responses:
        "200":
          description: It is replaced.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/replaced" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteRow
      summary: Erase a row
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": { $ref: "#/components/responses/Deleted" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/datasets/{id}/batches:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: listBatches
      summary: List the batches that brought its rows, oldest first
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of batches.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/batches" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/datasets/{id}/batches/{batch}:
    parameters:
      - $ref: "#/components/parameters/Id"
      - { name: batch, in: path, required: true, schema: { type: integer } }
    delete:
      operationId: withdrawBatch
      summary: Erase a batch's rows
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": { $ref: "#/components/responses/Deleted" }
        default: { $ref: "#/components/responses/Problem" }
