#include "exporters/finding_log.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include <gmock/gmock.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include "sample_report.h"

namespace rdmawatch {
namespace {

class LoggedFindings : public testing::Test {
 protected:
  LoggedFindings() {
    const auto sink = std::make_shared<spdlog::sinks::ostream_sink_st>(lines_);
    sink->set_pattern("%l %v");
    spdlog::set_default_logger(std::make_shared<spdlog::logger>("findings", sink));
  }
  void TearDown() override { spdlog::set_default_logger(earlier_); }

  std::string logged_for(std::vector<Finding> findings) {
    let_pass(report_, 2s);
    report_.findings = std::move(findings);
    lines_.str("");
    log_.publish(report_);
    return lines_.str();
  }

 private:
  std::shared_ptr<spdlog::logger> earlier_ = spdlog::default_logger();
  std::ostringstream lines_;
  Report report_ = sample_report();
  FindingLog log_{LogTarget::Logger};
};

TEST_F(LoggedFindings, OneLineAtTheStartAndOneAtTheEnd) {
  const std::string subject = "port_down severity=critical scope=node device=mlx5_0 port=1 culprit=gpu1: ";
  Finding finding = sample_finding();
  EXPECT_EQ(logged_for({finding}),
            "error finding started: " + subject + "mlx5_0/1 is down. [state: DOWN; phys_state: Polling]\n");
  finding.evidence = {"newer"};
  EXPECT_EQ(logged_for({finding}), "");
  EXPECT_EQ(logged_for({}), "info finding cleared: " + subject + "after " + format_duration(4s) + "\n");
  EXPECT_EQ(logged_for({}), "");
}

TEST_F(LoggedFindings, AChangeOfSeverityOrBlameIsLogged) {
  Finding finding = sample_finding(Code::PortDown, Severity::Warning);
  EXPECT_THAT(logged_for({finding}), testing::StartsWith("warning finding started"));
  finding.severity = Severity::Critical;
  EXPECT_THAT(logged_for({finding}), testing::StartsWith("error finding changed"));
  finding.scope = Scope::Fabric;
  EXPECT_THAT(logged_for({finding}), testing::HasSubstr("changed: port_down severity=critical scope=fabric"));
}

TEST_F(LoggedFindings, TextFromOutsideCannotForgeALine) {
  Finding finding = sample_finding();
  finding.peer = "{}\nerror \x1b[2J";
  EXPECT_THAT(logged_for({finding}), testing::HasSubstr("peer={}\uFFFDerror \uFFFD[2J"));
}

TEST_F(LoggedFindings, TheJournalGetsFieldsToFilterOn) {
  EXPECT_THAT(journal_fields(sample_finding()),
              testing::ElementsAre("RDMAWATCH_CODE=port_down", "RDMAWATCH_SEVERITY=critical",
                                   "RDMAWATCH_SCOPE=node", "RDMAWATCH_DEVICE=mlx5_0", "RDMAWATCH_PORT=1",
                                   "RDMAWATCH_CULPRIT=gpu1", "RDMAWATCH_ADVICE=Check the cable."));
}

TEST(UsualLogTarget, IsTheJournalOnlyWhenStandardErrorLeadsThere) {
  struct stat status{};
  ASSERT_EQ(::fstat(STDERR_FILENO, &status), 0);
  ::setenv("JOURNAL_STREAM", fmt::format("{}:{}", status.st_dev, status.st_ino).c_str(), 1);
  EXPECT_EQ(usual_log_target(), LogTarget::Journal);
  ::setenv("JOURNAL_STREAM", fmt::format("{}:{}", status.st_dev, status.st_ino + 1).c_str(), 1);
  EXPECT_EQ(usual_log_target(), LogTarget::Logger);
  ::unsetenv("JOURNAL_STREAM");
  EXPECT_EQ(usual_log_target(), LogTarget::Logger);
}

}  // namespace
}  // namespace rdmawatch
