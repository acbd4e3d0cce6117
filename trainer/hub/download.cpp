#include "trainer/hub/download.h"

#include <curl/curl.h>

#include <array>
#include <cstdlib>
#include <exception>

#include "support/error.h"

namespace qestrel {
namespace {

struct Sink {
  File* file;
  std::exception_ptr failure;  // An exception must not pass through libcurl
};

size_t receive(char* bytes, size_t /*one*/, size_t count, void* context) {
  auto& sink = *static_cast<Sink*>(context);
  try {
    sink.file->write({bytes, count});
    return count;
  } catch (const std::exception&) {
    sink.failure = std::current_exception();
    return CURL_WRITEFUNC_ERROR;
  }
}

// The hub names the commit and then redirects to its storage, which does not.
std::string commit_header(CURL* curl) {
  long redirects = 0;
  curl_easy_getinfo(curl, CURLINFO_REDIRECT_COUNT, &redirects);
  for (int answer = 0; answer <= redirects; ++answer) {
    curl_header* header = nullptr;
    if (curl_easy_header(curl, "X-Repo-Commit", 0, CURLH_HEADER, answer, &header) == CURLHE_OK)
      return header->value;
  }
  return "";
}

// Without a file it asks for the headers only.
std::string transfer(const Request& request, File* file) {
  const std::unique_ptr<CURL, void (*)(CURL*)> owner(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = owner.get();
  Sink sink = {file};
  std::array<char, CURL_ERROR_SIZE> cause{};
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_NOBODY, long(file == nullptr));
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, request.silent_seconds);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &sink);
  if (const char* bundle = std::getenv("SSL_CERT_FILE")) curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
  if (!request.token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, request.token.c_str());
  }
  const CURLcode result = curl_easy_perform(curl);
  if (sink.failure) std::rethrow_exception(sink.failure);
  if (result != CURLE_OK) {
    throw InputError("cannot download {}: {}", request.url,
                     cause[0] != 0 ? cause.data() : curl_easy_strerror(result));
  }
  return commit_header(curl);
}

}  // namespace

std::string commit_of(const Request& request) { return transfer(request, nullptr); }

void download(const Request& request, File& file) {
  transfer(request, &file);
  file.flush();
}

}  // namespace qestrel
