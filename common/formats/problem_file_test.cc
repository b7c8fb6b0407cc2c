#include "common/formats/problem_file.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/names.h"
#include "common/formats/partition.h"
#include "common/graph/random.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace kstep {
namespace {

using ::testing::HasSubstr;

// "FORMAT KIND: u-v:weight ... v:linear ... isolated ...", with no kind for Max-Cut, or the error.
std::string Read(const char* name, absl::string_view text, const ReadOptions& options = {}) {
  const absl::StatusOr<ProblemFile> file = ParseProblem(std::string(text), name, options);
  if (!file.ok()) return absl::StrCat("error ", file.status().message());
  const Terms terms = file->Listed();
  std::string shown = AbslUnparseFlag(file->format);
  if (terms.kind != ProblemKind::kMaxCut) shown += " " + AbslUnparseFlag(terms.kind);
  shown += ":";
  std::vector<bool> linked(terms.variables);
  for (const auto& [u, v, weight] : terms.couplings) {
    absl::StrAppend(&shown, " ", file->names[u], "-", file->names[v], ":", weight);
    linked[u] = linked[v] = true;
  }
  for (Vertex v = 0; v < terms.variables; ++v) {
    if (!terms.linear.empty() && terms.linear[v] != 0) {
      absl::StrAppend(&shown, " ", file->names[v], ":", terms.linear[v]);
    } else if (!linked[v]) {
      absl::StrAppend(&shown, " ", file->names[v]);
    }
  }
  return shown;
}

struct Case {
  const char* name;
  const char* text;
  const char* expected;  // All that Read gives, or after "!" a part of the error.
  ReadOptions options = {};
};

void Check(std::initializer_list<Case> cases) {
  for (const Case& c : cases) {
    const std::string read = Read(c.name, c.text, c.options);
    if (c.expected[0] == '!') {
      EXPECT_THAT(read, testing::StartsWith(absl::StrCat("error ", c.name, ": "))) << c.text;
      EXPECT_THAT(read, HasSubstr(c.expected + 1)) << c.text;
    } else {
      EXPECT_EQ(read, c.expected) << c.text;
    }
  }
}

TEST(ProblemFile, Gset) {
  const char* graph = "gset: 1-2:1 2-3:-2.5 4";
  Check({
      {"G1", "4 2 \n1 2 1\n2 3 -2.5\n", graph},
      {"g.txt", "# made by rudy\n\n4 2\n1 2 +1 # first\n% more\n3\t2\t-25e-1  \n\n \n", graph},
      {"g.0", "c remark\n4 2\r\n1 2 1.\r\n2 3 -2.5", graph},
      {"g", "4 2\n1.000e+00 2.000e+00 1\n2.0 3.0 -2.5\n", graph},
      {"g", "0 0\n", "gset:"},
      {"g", "2 0\n", "gset: 1 2"},
      {"g", "3 1 5\n1 2 7\n", "!pass `format=gset` or `format=edgelist`"},
      {"g.gset", "3 1 5\n1 2 7\n", "gset: 1-2:7 3"},
      {"g", "5 4 9\n4 3 1\n3 2 1\n2 1 1\n1 5 1\n", "!could be an edge, or a header"},
      {"g.edgelist", "3 1 5\n1 2 7\n", "edgelist: 1-2:7 1-3:5"},
      {"g", "3 1 5\n1 4 7\n", "edgelist: 1-3:5 1-4:7"},
      {"g", "4 3\n1 2 1\n2 3 1\n", "!line 3: the file is cut short, after 2 of the 3 edges"},
      {"g", "4 1\n1 2 1\n2 3 1\n", "!line 3: more edges than the 1 that line 1 declares"},
      {"g", "4 2\n1 2 1\n2 3", "!line 3: expected two vertices and a weight"},
      {"g", "4 5 1\n1 2 1\n2 3 1\n", "!cut short"},
      {"g", "3 3\n0 1\n1 2\n0 2\n", "!if it is a header, remove it"},
      {"g", "4 2 1\n0 1 1\n1 2 1\n", "!if it is a header, remove it"},
      {"g", "5 4 1\n4 3 1\n3 2 1\n", "edgelist: 2-3:1 3-4:1 4-5:1"},
      {"g", "800 19176\n", "!cut short"},
      {"g", "4 1\n0 1 1\n", "!line 2: the vertex \"0\" is not in 1..4"},
      {"g", "4 1\n1 5 1\n", "!line 2: the vertex \"5\" is not in 1..4"},
      {"g", "4 1\n1 2.5 1\n", "!line 2: the vertex \"2.5\""},
      {"g", "4 1\n1 4294967298 1\n", "!line 2: the vertex"},
      {"g", "4 1\n1 2 nan\n", "!line 2: the weight \"nan\" is not a finite number"},
      {"g", "4 1\n1 2 1e999\n", "!line 2: the weight"},
      {"g", "4 1\n1 2 1,5\n", "!line 2: the weight"},
      {"g", "4 2\n1 2 1e308\n2 3 1e308\n", "!line 2: the weights add up past"},
      {"g", "4 2\n1 2\n2 3\n", "!pass `format=gset` or `format=edgelist`"},
      {"g", "4 2\n1 2\n2 3\n", "gset: 1-2:1 2-3:1 4", {.format = Format::kGset}},
      {"g", "4 1\n1 2 5\n", "gset: 1-2:1 3 4", {.weight_column = "none"}},
  });
}

TEST(ProblemFile, ASparseFileThatIsCutShortIsNoEdgeList) {
  std::string text = "100 90 1\n";
  for (int v = 1; v < 50; ++v) absl::StrAppend(&text, v, " ", v + 1, " 1\n");
  EXPECT_THAT(Read("g", text), HasSubstr("cut short"));
}

TEST(ProblemFile, SizesPastTheLimits) {
  Check({
      {"g", "4000000000 1\n1 2 1\n", "!line 1: 4000000000 vertices are past the limit"},
      {"g", "90000000 1\n1 2 1\n", "!past the limit of 5000000 vertices that have no edge"},
      {"g", "90000000 90000000\n1 2 1\n", "!cut short"},
      {"g", "99999999999999999999999 1\n1 2 1\n", "!line"},
      {"g", "p edge 5 4000000000\n", "!edges are past the limit"},
      {"g.graph", "90000000 90000000\n2\n", "!cut short"},
      {"g", "%%MatrixMarket matrix array real general\n900000 900000\n1\n", "!cut short"},
      {"g", "# Nodes: 90000000 Edges: 1\n0 1\n", "!past the limit"},
      {"g", "1 99999999999\n", "edgelist: 1-99999999999:1"},
  });
  EXPECT_THAT(Read("g.csv", "a,b" + std::string(20000, ',')), HasSubstr("limit of 10000"));
}

TEST(ProblemFile, Dimacs) {
  Check({
      {"g", "c one\nc\np edge 3 1\ne 1 2\n", "dimacs: 1-2:1 3"},
      {"g.txt", "p col 3 2\ne 1 2 4\nc between\ne 2 1 4\n", "dimacs: 1-2:4 3"},
      {"g.col", "p edge 3 1\nn 1 9\ne 1 2\ne 2 1\n", "dimacs: 1-2:1 3"},
      {"g.gr", "p sp 2 2\na 1 2 7\na 2 1 7\n", "dimacs: 1-2:7"},
      {"g", "p edge 3 1\ne 1 2\ne 2 3\n", "!line 3: more edges"},
      {"g", "p edge 3 2\ne 1 2\n", "!cut short"},
      {"g", "p edge 3 2\ne 1 2 5\ne 2 3\n", "!line 3: expected two vertices and a weight"},
      {"g", "p cnf 3 1\n1 -2 0\n", "!line 2: expected an edge"},
      {"g.clq", "e 1 2\n", "!line 1: expected \"p edge"},
      {"g", "c d\np q\n", "edgelist: c-d:1 p-q:1"},
  });
}

TEST(ProblemFile, MatrixMarket) {
  Check({
      {"g", "%%MatrixMarket matrix coordinate pattern symmetric\n% x\n3 3 2\n2 1\n2 2\n",
       "mtx: 1-2:1 3"},
      {"g.txt", "%%MATRIXMARKET Matrix Coordinate Real General\n2 2 2\n1 2 .5\n2 1 .5\n",
       "mtx: 1-2:0.5"},
      {"g", "%MatrixMarket matrix coordinate integer general\n2 2 1\n1 2 -3\n", "mtx: 1-2:-3"},
      {"g", "%%MatrixMarket matrix array real symmetric\n3 3\n0\n2\n0\n0\n3\n0\n",
       "mtx: 1-2:2 2-3:3"},
      {"g", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n2 1 3\n",
       "!line 4: the edge between \"2\" and \"1\" is also on line 3"},
      {"g", "%%MatrixMarket matrix coordinate real general\n2 3 1\n1 2 1\n", "!a square matrix"},
      {"g", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2\n", "!and a weight"},
      {"g", "%%MatrixMarket matrix coordinate complex general\n2 2 1\n1 2 1 1\n", "!no graph"},
      {"g", "%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 1\n", "!no graph"},
      {"g.mtx", "3 3 1\n1 2 1\n", "!line 1: expected \"%%MatrixMarket"},
  });
}

TEST(ProblemFile, Metis) {
  Check({
      {"g.graph", "% x\n4 2\n3\n\n% y\n1 4\n3\n", "metis: 1-3:1 3-4:1 2"},
      {"g", "4 2\n3\n\n1 4\n3\n", "metis: 1-3:1 3-4:1 2"},
      {"g.GRAPH.gz", "3 1 001\n2 7\n1 7\n", "metis: 1-2:7 3"},
      {"g.metis", "2 1 10\n5 2\n6 1\n", "metis: 1-2:1"},
      {"g.graph", "2 1 11 2\n5 5 2 7\n6 6 1 7\n", "metis: 1-2:7"},
      {"g.graph", "2 1 111\n9 5 2 7\n9 6 1 7\n", "metis: 1-2:7"},
      {"g", "4 6\n2 3 4\n1 3 4\n1 2 4\n1 2 3\n", "metis: 1-2:1 1-3:1 1-4:1 2-3:1 2-4:1 3-4:1"},
      {"g", "3 3\n2 3\n1 3\n1 2\n", "!pass `format=metis`"},
      {"g.graph", "3 2\n2\n1 3\n", "!cut short"},
      {"g.graph", "3 1\n2\n3\n\n", "!line 2: vertex 1 lists 2, which does not list it back"},
      {"g.graph", "2 1 1\n2 7\n1 8\n", "!with the same weight"},
      {"g.graph", "2 1 1\n2\n1 8\n", "!line 2: expected a weight after each neighbour"},
      {"g.graph", "3 2\n2\n1\n\n", "!declares 2 edges, but the file has 1"},
      {"g.graph", "2 1\n2\n1\n1\n", "!line 4: more vertices"},
      {"g.graph", "2 1 2\n2\n1\n", "!a METIS header"},
  });
}

TEST(ProblemFile, EdgeLists) {
  Check({
      {"g", "Ann Bob 0,5\nBob Cy 2,25\n", "edgelist: Ann-Bob:0.5 Bob-Cy:2.25"},
      {"g", "Ann Bob 1,250.75\nBob Cy 2,000\n", "edgelist: Ann-Bob:1250.75 Bob-Cy:2000"},
      {"g", "Ann\tBob\t0,5\nAnn\tCy\t1,5\nBob\tCy Jr\t2,5\n",
       "tsv: Ann-Bob:0.5 Ann-Cy:1.5 Bob-Cy Jr:2.5"},
      {"g", "# SNAP\n10\t0\n0\t7\n", "edgelist: 0-7:1 0-10:1"},
      {"g", "1 2\n", "edgelist: 1-2:1"},
      {"g", "18446744073709551615 5\n5 4294967296\n",
       "edgelist: 5-4294967296:1 5-18446744073709551615:1"},
      {"g", "2 1\n1 007\n7 x\n", "edgelist: 2-1:1 1-007:1 7-x:1"},
      {"g", "-1 1 2\n", "edgelist: -1-1:2"},
      {"g", "ann bob\ncy di\n", "edgelist: ann-bob:1 cy-di:1"},
      {"g", "\"New York\" Zürich 2 # far\n", "edgelist: New York-Zürich:2"},
      {"g", "source target weight\n1 2 3\n", "edgelist: 1-2:3"},
      {"g", "1 2 0,5\n2 3 1,5\n", "edgelist: 1-2:0.5 2-3:1.5"},
      {"g", "1 1\n1 2\n3 3\n", "edgelist: 1-2:1 3"},
      {"g", "a #b\n", "edgelist: a-#b:1"},
      {"g", "a #b\n#b c\n", "!line 2: this could be a comment or an edge"},
      {"g", "1 2 3\n2 3\n", "!line 2: 2 columns, but line 1 has 3"},
      {"g", "a b\nNew York c\n", "!line 2: 3 columns, but line 1 has 2"},
      {"g", "1 2 3 1700000000\n", "!`weight_column"},
      {"g", "1 2 3 1700000000\n", "edgelist: 1-2:3", {.weight_column = "3"}},
      {"g", "# SRC DST UNIXTS\n1 2 1700000000\n", "!3 \"UNIXTS\"; pass `weight_column"},
      {"g", "# a weight here\n1 2 3\n", "edgelist: 1-2:3"},
      {"g", "# Nodes: 4 Edges: 2\n0 1\n1 3\n", "edgelist: 0-1:1 1-3:1 2"},
      {"g", "# Nodes: 4 Edges: 3\n0 1\n1 3\n", "!line 3: the file is cut short"},
      {"g", "% bip unweighted\n1 1\n1 2\n2 1\n", "!bipartite"},
      {"g", "\"p\" \"q\" \"weight\"\n\"1\" \"a\" \"b\" 2\n", "edgelist: a-b:2"},
      {"g", "1 -> 2\n2 -> 3\n", "!`vertex_columns"},
      {"g", "1 -> 2\n", "edgelist: 1-2:1", {.weight_column = "none", .vertex_columns = {"1", "3"}}},
      {"g", "1: 2 3\n2: 1 3\n", "!`vertex_columns"},
      {"g", "e 1 2\ne 2 3\n", "!`vertex_columns"},
      {"g", " \n", "!empty"},
      {"g", "# nothing\n", "!nothing but comments"},
      {"g", "<?xml version=\"1.0\"?>\n", "!XML"},
      {"g", "[[0,1]]", "!JSON"},
      {"g", "0 1 1\n1 0 1\n1 1 0\n", "!pass `format=matrix` or `format=edgelist`"},
      {"g", "0 1\n1 2\n", "edgelist: 0-1:1 1-2:1"},
      {"g", "1 2 3\n2 3 4\n3 4 5\n", "edgelist: 1-2:3 2-3:4 3-4:5"},
      {"g", "v1 v2\nv10 v11\n", "edgelist: v1-v2:1 v10-v11:1"},
      {"g", "New York Boston {}\nSan Jose Reno {}\n", "!if names have blanks"},
  });
}

TEST(ProblemFile, NetworkXAttributes) {
  Check({
      {"g", "0 1 {'weight': 2}\n1 2 {}\n", "edgelist: 0-1:2 1-2:1"},
      {"g", "a b {'n': \"it's, 'weight': 9 }\", 'weight': np.float64(-0.5), 'at': (1, 2)}\n",
       "edgelist: a-b:-0.5"},
      {"g", "(0, 0) (0, 1) {}\n", "edgelist: (0, 0)-(0, 1):1"},
      {"g", "(0, 0) (0, 1)\n", "edgelist: (0, 0)-(0, 1):1"},
      {"g", "0 1 {'color': 'red'}\n", "edgelist: 0-1:1"},
      {"g", "0 1 {'cost': 4}\n", "!\"cost\" could be one; pass `weight_column"},
      {"g", "0 1 {'cost': 4}\n", "edgelist: 0-1:4", {.weight_column = "cost"}},
      {"g", "0 1 {'cost': 4}\n", "edgelist: 0-1:1", {.weight_column = "none"}},
      {"g", "0 1 {'cost': 4}\n", "!names no edge's attribute", {.weight_column = "price"}},
      {"g", "0 1 {'weight': inf}\n", "!line 1: the weight \"inf\""},
      {"g", "0 1 {'weight': 2}\n1 2 {'weight': 2", "!line 2: 4 columns"},
      {"g", "0 1 {}\n1 2 3\n", "!line 2: expected attributes"},
      {"g", "a (b 3 \n", "edgelist: a-(b:3"},
  });
}

TEST(ProblemFile, TablesAsSaved) {
  const char* graph = "csv: a-b:1.5 b-c:2";
  Check({
      {"g.csv", "a,b,1.5\nb,c,2", graph},
      {"g", "Source, Target, Weight\r\na, b, 1.5\r\n\r\n,,\r\nb, c, 2\r\n", graph},
      {"g.CSV", "von;nach;Weight (kg)\na;b;1,5\nb;c;2\n", graph},
      {"g", "a;b;1,5\nb;c;2,0\n", graph},
      {"g", "sep=;\na;b;1,5\nb;c;2\n", graph},
      {"g", "\"from\",\"to\",\"w\"\n\"a\",\"b\",\"1,5\"\n\"b\",\"c\",\"2\"\n", graph},
      {"g", "My friends, 2024\n\nsource,target,weight\na,b,1.5\nb,c,2\n", graph},
      {"g", "My friends,,\na,b,1.5\nb,c,2\n", graph},
      {"g",
       "Source,Target,Type,Id,Label,Timeset,Weight\na,b,Undirected,0,,,1.5\n"
       "b,c,Undirected,1,x,,2\n",
       graph},
      {"g", ",source,target,weight\n0,a,b,1.5\n1,b,c,2\n", graph},
      {"g", "Unnamed: 0,p,q,weight\n0,a,b,1.5\n1,b,c,2\n", graph},
      {"g", "weight,target,source\n1.5,b,a\n2,c,b\n", graph},
      {"g", "id,node1,node2,cost\n7,a,b,1.5\n8,b,c,2\n", graph},
      {"g", "0,a,b,1.5\n1,b,c,2\n", graph},
      {"g", ",,a,b,1.5,\n,,b,c,2,\n", graph},
      {"g", "# source,target,weight\na,b,1.5\n# gone,too,9\nb,c,2\n", graph},
      {"g", "a|b|1.5\nb|c|2\n", graph},
      {"g", ",0,1,2\n0,a,b,1.5\n1,b,c,2\n", graph, {.weight_column = "2"}},
      {"g", "u,v,note\na,b,x;y\nb,c,x;y;z\n", "csv: a-b:1 b-c:1"},
      {"g", "New York\tSt. John's\t2\n", "tsv: New York-St. John's:2"},
      {"g.tsv", "\tu\tv\n0\t5\t6\n1\t6\t7\n", "tsv: 5-6:1 6-7:1"},
      {"g.csv", "\"Smith, \"\"J\"\"\",\"李\n明\",2\r\n", "csv: Smith, \"J\"-李\n明:2"},
      {"g.csv", "5\" disk,#tag\n#tag,x\n", "csv: 5\" disk-#tag:1 #tag-x:1"},
      {"g.csv", "1,2\n#2,3\n", "csv: 1-2:1"},
      {"g.csv", "source,target\n", "csv:"},
      {"g.csv", "1 2 3\n", "edgelist: 1-2:3"},
  });
}

TEST(ProblemFile, HeaderOrEdge) {
  Check({
      {"g.csv", "ann,bob\nbob,cy\n", "csv: ann-bob:1 bob-cy:1"},
      {"g.csv", "a,b\nc,d\n", "csv: a-b:1 c-d:1"},
      {"g.csv", "u,v\nc,d\n", "csv: c-d:1"},
      {"g.csv", "u,v\nw,x\n", "!`header"},
      {"g.csv", "x,y\nc,d\n", "!`header"},
      {"g.csv", "u,v\nv,w\n", "csv: u-v:1 v-w:1"},
      {"g.csv", "node1,node2\nnode3,node4\n", "csv: node1-node2:1 node3-node4:1"},
      {"g.csv", "node1,node2\nann,bob\n", "csv: ann-bob:1"},
      {"g.csv", "a,b\n1,2\n", "csv: 1-2:1"},
      {"g.csv", "person,friend\n1,2\n", "csv: 1-2:1"},
      {"g.csv", "person,friend,met\n1,2,work\n", "csv: 1-2:1"},
      {"g.csv", "Friends\nperson,friend\n1,2\n", "csv: 1-2:1"},
      {"g.csv", "Friends, 2024\np,q,km\n1,2,5\n", "csv: 1-2:5", {.weight_column = "3"}},
      {"g.csv", "from,to\nto,be\n", "csv: to-be:1"},
      {"g.csv", "0,1\nann,bob\n", "csv: ann-bob:1"},
      {"g.csv", "0,1,2\n1,2,3\n", "csv: 0-1:2 1-2:3"},
      {"g.csv", "cost,price,2\n", "csv: cost-price:2"},
      {"g.csv", "person,friend\nann,bob\n", "!pass `header=yes` or `header=no`"},
      {"g.csv", "person,friend\nann,bob\n", "csv: ann-bob:1", {.header = Header::kYes}},
      {"g.csv", "from,to\nann,bob\n", "csv: from-to:1 ann-bob:1", {.header = Header::kNo}},
      {"g.csv", "go,home\nfrom,to\n", "!line 2: these look like headings"},
      {"g.csv", "source,target\na,b\nsource,target\nc,d\n", "!line 3: repeats the headings"},
  });
}

TEST(ProblemFile, UnclearTables) {
  const char* two = "source,target,year,cost\na,b,2020,5\n";
  Check({
      {"g.csv", two, "!1 \"source\", 2 \"target\", 3 \"year\", 4 \"cost\"; pass `weight_column"},
      {"g.csv", two, "csv: a-b:5", {.weight_column = "COST"}},
      {"g.csv", two, "csv: a-b:2020", {.weight_column = "3"}},
      {"g.csv", two, "csv: a-b:1", {.weight_column = "none"}},
      {"g.csv", two, "!names no column", {.weight_column = "price"}},
      {"g.csv", "source,target,year\na,b,2020\n", "!`weight_column"},
      {"g.csv", "source,target,mass\na,b,5 kg\n", "!`weight_column"},
      {"g.csv", "head,relation,tail\na,likes,b\n", "!`vertex_columns", {.header = Header::kYes}},
      {"g.csv", "head,relation,tail\na,likes,b\n", "csv: a-b:1", {.vertex_columns = {"head", "3"}}},
      {"g.csv", "who,whom,from,to\na,b,2001,2005\n", "!`vertex_columns"},
      {"g.csv", "0,5,6,1\n1,7,8,1\n", "!which columns hold the vertices", {.weight_column = "4"}},
      {"g.csv", "(1, 2)\n(2, 3)\n", "!`vertex_columns"},
      {"g.csv", "source,target,weight\na,b,\n", "!line 2: the weight is missing"},
      {"g.csv", "a,b,n/a\nb,c,2\n", "!line 1: the weight \"n/a\""},
      {"g.csv", "a,b,1\nTotal,,1\n", "!line 2: a vertex is missing"},
      {"g.csv", "source,target,weight\na,b,1,5\n", "!line 2: 4 columns, but line 1 has 3"},
      {"g.csv", "a,b,\"1,234\"\nb,c,7\n", "!could part thousands or decimals"},
      {"g.csv", "a;b;1.234\nb;c;7\n", "!could part thousands or decimals"},
      {"g.csv", "a;b;1.234\nb;c;0.5\n", "csv: a-b:1.234 b-c:0.5"},
      {"g.csv", "a;b;1.234\nb;c;0,5\n", "!another decimal mark"},
      {"g.csv", "a;b;1.234,5\n", "csv: a-b:1234.5"},
      {"g.csv", "a,b,\"1,250.75\"\nb,c,\"2,500\"\n", "csv: a-b:1250.75 b-c:2500"},
      {"g.csv", "Id,Label\n1,ann\n", "!`vertex_columns"},
      {"g.csv", "from,to\n1,2\n2,NA\n", "!line 3: \"NA\" stands among numbered vertices"},
      {"g.csv", "from,to\nZA,NA\n", "csv: ZA-NA:1"},
      {"g.csv", "ann\nbob,cy\ncy,di\n", "!line 1: an edge needs two vertices"},
      {"g.csv", "to,weight\nann,2\n", "!`vertex_columns"},
      {"g.csv", ",ann,1.5\n,bob,2\n", "!`vertex_columns"},
      {"g.csv", "p,q\nid,id\n1,2\n2,3\n", "!line 2: these words over numbers"},
      {"g.csv", "a,b\nb,\"c\nc,d\n", "!line 2: a quote is never closed"},
      {"g.csv", "a,b\nb,\"c\"\"\n", "!line 2: a quote is never closed"},
      {"g.csv", "a,b\nb,\"c\"d\n", "!line 2: a quote is out of place"},
      {"g.csv", "a,b,1\nb,c,\x1b[1m\n", "!\"\\x1b[1m\""},
  });
}

TEST(ProblemFile, Matrices) {
  const char* triangle = "0,5,2\n0,0,3\n0,0,0\n";
  const ReadOptions qubo = {.format = Format::kMatrix, .problem = ProblemKind::kQubo};
  Check({
      {"g.csv", triangle, "!pass `format=matrix`"},
      {"g.csv", triangle, "matrix: 0-1:5 0-2:2 1-2:3", {.format = Format::kMatrix}},
      {"g.csv", ",a,b,c\na,0,5,2\nb,0,0,3\nc,0,0,0\n", "matrix: a-b:5 a-c:2 b-c:3"},
      {"g.csv", ",a,b\na,1,0.5\nb,0.5,1\n", "matrix: a-b:0.5"},
      {"g", "\"a\" \"b\"\n\"a\" NA 2\n\"b\" 2 NA\n", "matrix: a-b:2"},
      {"g", "0 1 0 0\n1 0 2 0\n0 2 0 0\n0 0 0 0\n", "matrix: 0-1:1 1-2:2 3"},
      {"g.csv", ",a,b\na,-1,2\nb,2,-3\n", "!`problem=qubo`"},
      {"g.csv", "My sites,,,\n\n,a,b,\na,0,2,\nb,2,0,\n", "matrix: a-b:2"},
      {"g.csv", ",4,5,6\n4,0,1,0\n5,1,0,2\n6,0,2,0\n", "matrix: 4-5:1 5-6:2"},
      {"g.csv", ",0.5,0,0\n0.5,,0,0\n0,0,,2\n0,0,2,\n", "matrix: 0-1:0.5 2-3:2"},
      {"g.csv", "NaN,1,2,3\n1,NaN,0,0\n2,0,NaN,0\n3,0,0,NaN\n", "!names or the weights"},
      {"g.csv", "0,0.5,0.25\n0.75,0,1\n0.1,2,0\n", "!pass `format=matrix`"},
      {"g.csv", "0,1,2\n3,0,4\n5,6,0\n", "!pass `format=matrix`"},
      {"g.csv", ",a,b,c\nb,5,0,3\na,0,5,2\nc,2,3,0\n", "!the same as its column's"},
      {"g.csv", ",V1,V2,V3,V4\n1,0,1,0,0\n2,1,0,0,0\n3,0,0,0,2\n4,0,0,2,0\n",
       "matrix: 1-2:1 3-4:2"},
      {"g.csv", ",V1,V2,V3\n1,1,2,5\n2,2,3,6\n3,3,4,7\n", "!`weight_column`"},
      {"g.csv", ",a,b\na,0.9999999999999999,0.5\nb,0.5,1\n", "matrix: a-b:0.5"},
      {"g.csv", "-1,2\n2,-3\n", "matrix qubo: 0-1:4 0:-1 1:-3", qubo},
      {"g.csv", "0,1,2\n1,0,3\n", "!ends after 2 of its 3 rows", qubo},
  });
}

TEST(ProblemFile, QuboAndIsingModels) {
  const char* terms = "0 0 -1\n1 1 -2\n0 1 0.1\n1 0 0.2\n";
  const char* qbsolv = "c made up\np qubo 0 3 2 1\n0 0 -1\n1 1 -2\nc couplers\n0 1 3\n";
  Check({
      {"g", "# vartype=BINARY\n0 0 -1\n0 5 2\n", "coo qubo: 0-5:2 0:-1"},
      {"g", "# vartype=SPIN\n0 0 -1\n0 5 2\n", "coo ising: 0-5:2 0:-1"},
      {"g", "# vartype=SPIN\n0 1\n", "!line 2: expected"},
      {"g", "# vartype=INTEGER\n0 1 2\n", "!BINARY or SPIN"},
      {"g", "# vartype=SPIN\n0 1 1e17\n1 0 1\n", "!more digits"},
      {"g", "# vartype=SPIN\n0 0 1e17\n0 0 1\n", "!line 3"},
      {"g", "# vartype=SPIN\n0 1 2\n", "!says that", {.problem = ProblemKind::kQubo}},
      {"g.coo", terms, "!pass `problem=qubo` or `problem=ising`"},
      {"g", terms, "!most vertices have a weighted loop"},
      {"g", terms, "edgelist qubo: 0-1:0.3 0:-1 1:-2", {.problem = ProblemKind::kQubo}},
      {"g",
       "0 0 -1\n1 1 -2\n0 1 3\n0 2 1\n",
       "edgelist: 0-1:3 0-2:1",
       {.problem = ProblemKind::kMaxCut}},
      {"g", qbsolv, "qubo qubo: 0-1:3 0:-1 1:-2 2"},
      {"g.qubo", "p qubo 0 3 2 1\n0 0 -1\n", "!cut short"},
      {"g",
       "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 -1\n2 1 3\n",
       "mtx qubo: 1-2:6 1:-1",
       {.problem = ProblemKind::kQubo}},
  });
}

TEST(ProblemFile, NamesWhatItDoesNotRead) {
  Check({
      {"g", "<?xml version=\"1.0\"?>\n<graphml>", "!GraphML"},
      {"g", "graph [\n  node [ id 0 ]\n]\n", "!GML, which is not read as a problem; load it"},
      {"g", "PK\3\4 data.npy", "!.npz"},
      {"g", "graph node\nnode edge\n", "edgelist: graph-node:1 node-edge:1"},
  });
}

TEST(ProblemFile, Spellings) {
  Check({
      {"g.csv", "3,2.0\n2,1e0\n1,3.0\n", "csv: 1-2:1 1-3:1 2-3:1"},
      {"g.csv", "1.1,1.10\n01,1\n", "csv: 1.1-1.10:1 01-1:1"},
      {"g.csv", "2,2.0\n2,beta\n", "csv: 2-2.0:1 2-beta:1"},
      {"g.csv", "a,Zoe\u0308,1\nb,Zo\u00eb,\u22122\n", "csv: a-Zo\u00eb:1 Zo\u00eb-b:-2"},
      {"g.csv", "a,b c,1\n\ufeffa,d,1\nd,b\u00a0c,1\n", "csv: a-b c:1 a-d:1 b c-d:1"},
      {"g.csv", "a,A\n", "csv: a-A:1"},
  });
}

TEST(ProblemFile, Repeats) {
  const char* text = "a b 1\nc d 5\nb a 1\nd c 2\nc d 7\n";
  Check({
      {"g", text, "!line 4: the edge between \"d\" and \"c\" is also on line 2; pass `duplicates"},
      {"g", text, "edgelist: a-b:1 c-d:14", {.duplicates = Duplicates::kSum}},
      {"g", text, "edgelist: a-b:1 c-d:5", {.duplicates = Duplicates::kFirst}},
      {"g", text, "edgelist: a-b:1 c-d:7", {.duplicates = Duplicates::kMax}},
      {"g", text, "edgelist: a-b:2 c-d:14", {.duplicates = Duplicates::kSumAll}},
      {"g", "a b\nb a\nb a\n", "!line 3: the edge between \"b\" and \"a\" is also on line 2"},
      {"g.graph", "2 2\n2 2\n1 1\n", "!`duplicates"},
  });
}

// One graph in each format that declares its size.
std::vector<std::string> Declaring(const Graph& graph) {
  const std::string n = absl::StrCat(graph.vertices(), " "), m = absl::StrCat(graph.edges());
  std::string triples, dimacs = "p edge " + n + m + "\n", metis = n + m + " 1\n";
  graph.ForEachEdge([&](Vertex u, Vertex v, double weight) {
    const std::string line = absl::StrFormat("%d %d %.17g\n", v + 1, u + 1, weight);
    triples += line;
    dimacs += "e " + line;
  });
  for (Vertex u = 0; u < graph.vertices(); ++u, metis += "\n") {
    for (size_t i = 0; i < graph.degree(u); ++i) {
      absl::StrAppendFormat(&metis, "%d %.17g ", graph.neighbors(u)[i] + 1, graph.weights(u)[i]);
    }
  }
  return {n + m + "\n" + triples, n + m + " 1\n" + triples, dimacs, metis,
          "%%MatrixMarket matrix coordinate real symmetric\n" + n + n + m + "\n" + triples};
}

TEST(ProblemFile, NamelessFilesAreReadExactlyAndNeverWhenCutShort) {
  Random random({2});
  for (int trial = 0; trial < 20; ++trial) {
    const Vertex n = 14 + random.Below(8);
    std::vector<Edge> edges;
    for (Vertex u = 0; u < n; ++u) {
      for (Vertex v = 0; v < u; ++v) {
        if (random.Below(5) < 2) edges.push_back({u, v, trial % 2 ? random.Gaussian() : 1});
      }
    }
    const Graph graph(n, edges);
    for (const std::string& text : Declaring(graph)) {
      const absl::StatusOr<ProblemFile> whole = ParseProblem(text, "g");
      ASSERT_TRUE(whole.ok() && whole->problem.graph() == graph) << whole.status() << text;
      for (size_t end = text.find('\n'); end < text.size(); end = text.find('\n', end + 1)) {
        const absl::StatusOr<ProblemFile> part = ParseProblem(text.substr(0, end + 1), "g");
        ASSERT_TRUE(!part.ok() || part->problem.graph() == graph) << text.substr(0, end);
      }
    }
  }
}

std::string SidesOf(absl::string_view text, const VertexNames& names) {
  const absl::StatusOr<Sides> sides = ParsePartition(text, "p", names);
  return sides.ok() ? absl::StrJoin(*sides, "") : std::string(sides.status().message());
}

TEST(Partition, Forms) {
  const VertexNames names = VertexNames::Counting(1, 3);
  for (const char* text :
       {"vertex,side\n1,0\n2,1\n3,1\n", "# best\n3 1\n1 0\n2 1",
        "My cut\nv;s\n1;FALSE\n2;true\n3;1.0", "1\t-1\n2\t+1\n3\t1\n", "0\n1\n1\n",
        ",node,side\n0,1,0\n1,2,1\n2,3,1\n", "note,Side,Vertex\nx,0,1\n,1,2\ny,1,3\n",
        "side\n0\n1\n1\n", "[0, 1, 1]", R"({"cut": 2, "sides": {"1": 0, "3": 1, "2": 1}})",
        R"({"sides": [false, true, true]})", R"({"1": -1, "2": 1, "3": 1})"}) {
    EXPECT_EQ(SidesOf(text, names), "011") << text;
  }
  EXPECT_EQ(SidesOf("1 0\n2 1\n", names),
            "p: no side for 1 of the graph's 3 vertices, such as \"3\"");
  EXPECT_EQ(SidesOf("0 0\n1 1\n2 1\n", names), "p: line 1: the graph has no vertex \"0\"");
  EXPECT_EQ(SidesOf("1 0\n1 1\n", names), "p: line 2: the vertex \"1\" is given twice");
  EXPECT_THAT(SidesOf("1 1\n2 2\n3 1\n", names), HasSubstr("line 2: a side is 0 or 1"));
  EXPECT_THAT(SidesOf("vertex,side\n1,n/a\n", names), HasSubstr("line 2: a side is"));
  EXPECT_THAT(SidesOf("0\n1\n-1\n", names), HasSubstr("mix 0 and -1"));
  EXPECT_THAT(SidesOf("0\n1\n1\n1\n", names), HasSubstr("more sides"));
  EXPECT_THAT(SidesOf("{\"sides\": [0, 1", names), HasSubstr("line 1"));
  EXPECT_THAT(SidesOf(R"({"1": 0, "2": 1, "3": 1, "1": 1})", names), HasSubstr("given twice"));
  EXPECT_THAT(SidesOf(std::string(100000, '[') + std::string(100000, ']'), names),
              HasSubstr("p: "));
}

TEST(Partition, AnyNamesComeBack) {
  VertexNames names;
  for (const char* name : {"vertex", "side", "a,b", "\"", "# x", "a;b|c\td", "李\n明", "[1]", "=1",
                           "'=1", "-x", "-1", "@a"}) {
    names.Add(name);
  }
  const Sides sides = {0, 1, 1, 0, 1, 0, 0, 1, 1, 0, 1, 0, 1};
  const std::string text = FormatPartition(Problem(Graph(13, {})), names, {&sides, 1});
  EXPECT_EQ(SidesOf(text, names), "0110100110101");
  EXPECT_THAT(text, testing::EndsWith("\"'=1\",1\n\"''=1\",0\n\"'-x\",1\n\"-1\",0\n\"'@a\",1\n"));
  EXPECT_THAT(SidesOf("0\n1\n", names), HasSubstr("give a name"));
}

}  // namespace
}  // namespace kstep
