/* A program that does not let its flags name files. */
#include <papirts.h>

int main(int argc, char **argv) {
  papirts_config config = {.size = sizeof config, .options = PAPIRTS_MAY_EXIT | PAPIRTS_NO_FILES};
  return papirts_init(&argc, &argv, &config);
}
