{-# LANGUAGE TemplateHaskell #-}

-- | Runs another module's code at compile time, for which GHC links a temporary shared object.
module Main (main) where

import Exported (churn)

main :: IO ()
main = print $(let size = churn 42 in [|size :: Int|])
