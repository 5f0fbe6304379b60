// `pinocchio URDF` times Pinocchio's RNEA, CRBA and ABA as `src/kernels.rs` times ours, and prints one JSON object.

#include <pinocchio/algorithm/aba.hpp>
#include <pinocchio/algorithm/crba.hpp>
#include <pinocchio/algorithm/rnea.hpp>
#include <pinocchio/parsers/urdf.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

constexpr int CALLS = 2000;
constexpr int ROUNDS = 15;

template <typename Kernel> double microseconds(Kernel kernel) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < CALLS; ++call) {
        kernel();
        asm volatile("" ::: "memory");
    }
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / CALLS;
}

int main(int count, char** arguments) {
    if (count != 2) {
        std::fputs("usage: pinocchio URDF\n", stderr);
        return 2;
    }
    pinocchio::Model model;
    pinocchio::urdf::buildModel(arguments[1], model);
    pinocchio::Data data(model);
    const auto wave = [&](double rate) -> Eigen::VectorXd {
        return (rate * Eigen::ArrayXd::LinSpaced(model.nv, 1, model.nv)).sin();
    };
    // A continuous joint's position is a cosine and a sine.
    Eigen::VectorXd positions = Eigen::VectorXd::Constant(model.nq, std::sqrt(0.5));
    if (model.nq == model.nv) positions = wave(1);
    const Eigen::VectorXd velocities = wave(2), inputs = wave(3);

    double rnea = INFINITY, crba = INFINITY, aba = INFINITY;
    for (int round = 0; round < ROUNDS; ++round) {
        rnea = std::min(rnea, microseconds([&] { pinocchio::rnea(model, data, positions, velocities, inputs); }));
        // Which convention is faster depends on the robot.
        for (const auto convention : {pinocchio::Convention::LOCAL, pinocchio::Convention::WORLD}) {
            crba = std::min(crba, microseconds([&] { pinocchio::crba(model, data, positions, convention); }));
            aba = std::min(aba, microseconds([&] {
                pinocchio::aba(model, data, positions, velocities, inputs, convention);
            }));
        }
    }
    std::printf("{\"dof\": %d, \"RNEA\": %g, \"CRBA\": %g, \"ABA\": %g}\n", model.nv, rnea, crba, aba);
}
