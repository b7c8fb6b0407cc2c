// Asks an oracle for one label, with nothing but the stubs that protoc makes of oracle.proto:
//   example_client HOST:PORT

#include <iostream>

#include "grpcpp/grpcpp.h"
#include "kstep/v1/oracle.grpc.pb.h"

int main(int argc, char** argv) {
  const auto oracle = kstep::v1::Oracle::NewStub(grpc::CreateChannel(
      argc > 1 ? argv[1] : "127.0.0.1:7071", grpc::InsecureChannelCredentials()));

  kstep::v1::LabelRequest request;
  kstep::v1::Query& query = *request.add_queries();
  query.mutable_graph()->set_vertices(4);
  for (const auto& [u, v] : {std::pair{0, 1}, {1, 2}, {2, 3}, {3, 0}}) {
    query.mutable_graph()->add_u(u);
    query.mutable_graph()->add_v(v);
  }
  for (const bool side : {false, false, true, true}) query.add_sides(side);
  query.set_k(2);

  grpc::ClientContext context;
  kstep::v1::LabelResponse response;
  const grpc::Status status = oracle->Label(&context, request, &response);
  if (!status.ok()) {
    std::cerr << status.error_message() << "\n";
    return 1;
  }
  std::cout << "improvement: " << response.labels(0).improvement() << "\n";
}
