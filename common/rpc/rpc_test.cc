#include <cstdlib>

#include "common/rpc/transport.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "kstep/v1/health.grpc.pb.h"

namespace kstep {
namespace {

using ::testing::HasSubstr;

grpc::Status CheckHealth(const Address& address, size_t request_bytes = 0,
                         const Security& security = {}) {
  grpc::ClientContext context;
  grpc::health::v1::HealthCheckRequest request;
  request.set_service(std::string(request_bytes, 'x'));
  grpc::health::v1::HealthCheckResponse response;
  return grpc::health::v1::Health::NewStub(Dial(address, security))
      ->Check(&context, request, &response);
}

TEST(Address, ReadsWhatItWrites) {
  for (const std::string text : {"127.0.0.1:0", "node-3.example:7070", "[::1]:65535"}) {
    EXPECT_EQ(ParseAddress(text)->ToString(), text);
  }
  for (const char* text : {"", "7070", ":7070", "a:", "a:65536", "a:-1", "::1:80", "unix:/a:1"}) {
    EXPECT_FALSE(ParseAddress(text).ok()) << text;
  }
}

TEST(Address, KnowsLoopbackByNumberAlone) {
  for (const char* host : {"127.0.0.1", "127.9.9.9", "::1"}) {
    EXPECT_TRUE(Address{host}.IsLoopback());
  }
  for (const char* host : {"0.0.0.0", "::", "128.0.0.1", "127.example"}) {
    EXPECT_FALSE(Address{host}.IsLoopback());
  }
  EXPECT_TRUE(Resolve({"localhost"})->IsLoopback());
}

TEST(Server, NeedsATokenBeyondLoopback) {
  for (const char* host : {"0.0.0.0", "::", "0"}) {
    EXPECT_THAT(Server::Start({.listen = {host}}, {}).status().ToString(), HasSubstr("token"));
  }
}

TEST(Server, DoesNotShareAPort) {
  const auto first = Server::Start({.listen = {"127.0.0.1"}}, {});
  for (const char* host : {"127.0.0.1", "localhost"}) {
    EXPECT_THAT(Server::Start({.listen = {host, (*first)->address().port}}, {}).status().ToString(),
                HasSubstr("in use"));
  }
}

TEST(Server, SpeaksPlainTextAndItsOwnTokensTlsOnOnePort) {
  const auto server = Server::Start({.listen = {"127.0.0.1"}, .security = {"ours"}}, {});
  const Address& address = (*server)->address();
  EXPECT_TRUE(CheckHealth(address, 0, {"ours"}).ok());
  EXPECT_EQ(CheckHealth(address, 0, {"theirs"}).error_code(), grpc::UNAVAILABLE);
  EXPECT_TRUE(AnswersInPlainText(address));
  (*server)->ReportShutdown();
  EXPECT_FALSE(AnswersInPlainText(address));
}

TEST(Channel, CarriesMoreThanGrpcsDefaultLimit) {
  const auto server = Server::Start({.listen = {"127.0.0.1"}}, {});
  EXPECT_EQ(CheckHealth((*server)->address(), 20 << 20).error_code(), grpc::NOT_FOUND);
}

TEST(Channel, IgnoresTheProxyOfTheEnvironment) {
  const auto server = Server::Start({.listen = {"127.0.0.1"}}, {});
  const auto not_a_proxy = Server::Start({.listen = {"127.0.0.1"}}, {});
  setenv("grpc_proxy", ("http://" + (*not_a_proxy)->address().ToString()).c_str(), 1);
  setenv("no_grpc_proxy", "", 1);
  EXPECT_TRUE(CheckHealth((*server)->address()).ok());
}

TEST(Security, TakesTheTokenFromTheEnvironmentAndNeverQuotesIt) {
  setenv(kTokenVariable, " secret\r\n", 1);
  EXPECT_EQ(SecurityFromFlags()->token, "secret");
  setenv(kTokenVariable, "secret\nsecret", 1);
  EXPECT_THAT(SecurityFromFlags().status().ToString(),
              testing::AllOf(HasSubstr(kTokenVariable), testing::Not(HasSubstr("secret"))));
  EXPECT_NE(RandomToken(), RandomToken());
}

}  // namespace
}  // namespace kstep
